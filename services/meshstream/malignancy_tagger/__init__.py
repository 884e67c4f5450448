"""Mentions of malignancy, after MTag (Jin et al. 2006), each linked to MeSH."""

from meshstream.malignancy_tagger.stage import MalignancyTagger, add_to_bundle

__all__ = ["MalignancyTagger", "add_to_bundle"]
