"""The REST API. Routes only translate between HTTP and the services."""
