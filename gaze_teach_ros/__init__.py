import pkgutil

# The generated messages may be installed apart from these sources.
__path__ = pkgutil.extend_path(__path__, __name__)
