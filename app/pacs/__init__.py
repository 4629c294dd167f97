"""DICOM network services: thin layers over the workflow."""
