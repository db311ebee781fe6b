"""Which encoders shortlist pictures and compare claims."""

from verimodal.core.settings import Settings
from verimodal.features.specs import PictureFeature, TextFeature

_CLAIM_TOKENS = 128


class MatchSettings(Settings):
    picture_encoder: str = "facebook/dinov2-small"
    claim_encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

    @property
    def picture_feature(self) -> PictureFeature:
        return PictureFeature(kind="instance", encoder=self.picture_encoder)

    @property
    def claim_feature(self) -> TextFeature:
        return TextFeature(kind="sentence", encoder=self.claim_encoder, length=_CLAIM_TOKENS)
