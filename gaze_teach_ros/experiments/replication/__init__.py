"""The paper's Appendix D from nothing, in simulation."""
