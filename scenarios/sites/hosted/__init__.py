"""The applications that scenarios and tests/apps are run on."""
