"""The measures of headings and of mentions."""
