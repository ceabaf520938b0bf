"""One reader per file format, each giving a header and rows of text cells."""
