"""A DICOM node: it receives radiographs, analyses them and sends their reports to a PACS."""
