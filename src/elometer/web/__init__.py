"""The local web app: pages and a JSON API, both thin views of the jobs."""
