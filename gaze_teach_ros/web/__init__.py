"""The pages: console, participant display and annotator. Plain modules, with no build step."""
