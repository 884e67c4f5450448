"""The rest of the record: major topics, subheadings, study types and supplementary concepts.

Each aspect proposes items for a batch's shortlisted headings, and a small forest scores them.
"""
