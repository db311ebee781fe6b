"""Describing a picture in words, with a vision-language model of the SmolVLM family."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import GenerationConfig

from verimodal.features.architectures import CAPTION_TOKENS, Architecture
from verimodal.features.loading import load_network
from verimodal.features.tokens import load_tokenizer

_END = "<end_of_utterance>"
_BEFORE = "<|im_start|>User:<fake_token_around_image><global-img>"
# The answer is begun for it, or a third of each caption would be "In this image we can see".
_AFTER = (
    f"<fake_token_around_image>Write a one-sentence caption for this image.{_END}\n"
    "Assistant: A picture of"
)


class Captioner(nn.Module):
    def __init__(self, architecture: Architecture, bfloat16: bool) -> None:
        super().__init__()
        self.network = load_network(architecture)
        if bfloat16:
            self.network.model.vision_model.bfloat16()
        self.tokenizer = load_tokenizer(architecture.source)
        self.tokenizer.encode_special_tokens = False

    def forward(self, pixels: Tensor) -> Tensor:
        """Each caption as the model's own word vectors, padded with zeros."""
        ids, is_word = self.describe(pixels)
        words = self.network.get_input_embeddings()(ids) * is_word[:, :, None]
        return functional.pad(words, (0, 0, 0, CAPTION_TOKENS - words.shape[1]))

    def describe(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The likeliest token at each step, and whether the caption still lasts there."""
        model, embed = self.network.model, self.network.get_input_embeddings()

        def embedded(text: str) -> Tensor:
            ids = self.tokenizer.encode(text, add_special_tokens=False).ids
            vectors: Tensor = embed(torch.tensor(ids, device=pixels.device))
            return vectors.expand(len(pixels), -1, -1)

        # One at a time, so that coarse rounding cannot make a caption depend on its batch-mates.
        patches = [model.vision_model(one[None].to(model.vision_model.dtype))[0] for one in pixels]
        seen = model.connector(torch.cat(patches).to(pixels.dtype))
        inputs = torch.cat([embedded(_BEFORE), seen, embedded(_AFTER)], dim=1)
        end = self.tokenizer.token_to_id(_END)
        ids = self.network.generate(
            inputs_embeds=inputs,
            attention_mask=torch.ones_like(inputs[:, :, 0], dtype=torch.long),
            generation_config=GenerationConfig(
                max_new_tokens=CAPTION_TOKENS, do_sample=False, eos_token_id=end, pad_token_id=end
            ),
        )
        return ids, ids != end
