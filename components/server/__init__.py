"""The web server: who may do what, uploads and downloads. The panels reach data through `Workspace`."""
