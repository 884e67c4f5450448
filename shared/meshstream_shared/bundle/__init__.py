"""The model bundle: a manifest, and a folder of arrays and JSON for each part."""

from meshstream_shared.bundle.manifest import FORMAT_VERSION, MANIFEST, Manifest, PartFormat
from meshstream_shared.bundle.parts import Part, PartWriter
from meshstream_shared.bundle.reading import Bundle
from meshstream_shared.bundle.writing import BundleWriter, check_replaceable, writing_bundle

__all__ = [
    "FORMAT_VERSION",
    "MANIFEST",
    "Bundle",
    "BundleWriter",
    "Manifest",
    "Part",
    "PartFormat",
    "PartWriter",
    "check_replaceable",
    "writing_bundle",
]
