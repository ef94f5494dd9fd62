"""What a port answers over plain HTTP: the site, the API and the routes for operators."""
