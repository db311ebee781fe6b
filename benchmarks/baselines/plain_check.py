"""The least that a transformers script does to compare a text with a picture by SigLIP 2.

python plain_check.py TEXT PICTURE
"""

import sys

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

SIGLIP = "google/siglip2-base-patch16-224"

text = AutoTokenizer.from_pretrained(SIGLIP)(
    sys.argv[1].lower(), padding="max_length", max_length=64, return_tensors="pt"
)
picture = AutoImageProcessor.from_pretrained(SIGLIP, backend="pil")(
    Image.open(sys.argv[2]).convert("RGB"), return_tensors="pt"
)
with torch.inference_mode():
    print(AutoModel.from_pretrained(SIGLIP)(**text, **picture).logits_per_image.item())
