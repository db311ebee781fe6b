"""How files declare that they were made by generative AI."""

import re

# IPTC's digital source types, which XMP and C2PA share: trainedAlgorithmicMedia and
# compositeWithTrainedAlgorithmicMedia, and compositeSynthetic for a mix with generated parts.
_SOURCE_TYPE = re.compile(r"(trainedAlgorithmicMedia|compositeSynthetic)\s*$", re.IGNORECASE)


def is_ai_source_type(source_type: str) -> bool:
    return _SOURCE_TYPE.search(source_type) is not None
