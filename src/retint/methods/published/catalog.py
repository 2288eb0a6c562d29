"""The published models: where each comes from, and how its makers run it.

Zhang's hashes begin with the digits in the makers' file names, and come in full from Intel's Open
Model Zoo. DeOldify's and DDColor's makers publish none; those here were recorded by other projects.
"""

from retint.methods.published.download import Source
from retint.methods.published.makers import DDColorWay, DeOldifyWay, ZhangWay
from retint.methods.published.method import Published

_ZHANG = "https://colorizers.s3.us-east-2.amazonaws.com"
_DDCOLOR = "https://huggingface.co/piddnad"
_DDCOLOR_REVISION = "e9e7b527709c8aeb2f5e1bf701e72fd468a13baa"
_ARTISTIC_REVISION = "aa10f72fffc89a6658e37b48556050b4d9a26f63"
_TINY_REVISION = "cf9fd99c1d7472689ec7413441c1b799a51866a3"

ZHANG2016 = Published(
    "zhang2016",
    "Zhang, Isola and Efros 2016",
    2016,
    "zhang2016",
    ZhangWay(256),
    Source(
        f"{_ZHANG}/colorization_release_v2-9b330a0b.pth",
        "9b330a0bae53f4ded77b1e23defbf78beaa09c10ebc4c4999e8e4f4a160b93f9",
        128_976_165,
        "BSD-2-Clause",
    ),
)
ZHANG2017 = Published(
    "zhang2017",
    "Zhang et al. 2017",
    2017,
    "zhang2017",
    ZhangWay(256),
    Source(
        f"{_ZHANG}/siggraph17-df00044c.pth",
        "df00044c0a4d7c3edcecf6f75437ce346a66e7a42612d9b968e1a7e17dbc6f66",
        136_787_426,
        "BSD-2-Clause",
    ),
    takes_hints=True,
)
DEOLDIFY_ARTISTIC = Published(
    "deoldify-artistic",
    "DeOldify, its most colorful model",
    2019,
    "deoldify-artistic",
    DeOldifyWay(560),
    Source(
        "https://data.deepai.org/deoldify/ColorizeArtistic_gen.pth",
        "3f750246fa220529323b85a8905f9b49c0e5d427099185334d048fb5b5e22477",
        255_144_681,
        "MIT",
    ),
)
DEOLDIFY_STABLE = Published(
    "deoldify-stable",
    "DeOldify, for portraits and landscapes",
    2019,
    "deoldify-stable",
    DeOldifyWay(560),
    Source(
        "https://www.dropbox.com/s/axsd2g85uyixaho/ColorizeStable_gen.pth?dl=1",
        "ca9cd7f43fb8b222c9a70f7b292e305a000694b0ff9d2ae4a6747b1a2e1ee5af",
        874_066_230,
        "MIT",
    ),
)
DEOLDIFY_VIDEO = Published(
    "deoldify-video",
    "DeOldify, for film",
    2019,
    "deoldify-stable",
    DeOldifyWay(336),
    Source(
        "https://data.deepai.org/deoldify/ColorizeVideo_gen.pth",
        "e3d98bb6a222354c79f95485c2f078a89dc724e9183662506d9e0f5aafac83ad",
        874_066_230,
        "MIT",
    ),
)
DDCOLOR = Published(
    "ddcolor",
    "DDColor, its makers' default",
    2023,
    "ddcolor-large",
    DDColorWay(512),
    Source(
        f"{_DDCOLOR}/DDColor-models/resolve/{_DDCOLOR_REVISION}/ddcolor_modelscope.pth",
        "17c460d7e55b32a598370621d77173be59e03c24b0823f06821db23a50c263ce",
        911_950_059,
        "Apache-2.0",
    ),
)
DDCOLOR_ARTISTIC = Published(
    "ddcolor-artistic",
    "DDColor, its artistic model",
    2023,
    "ddcolor-large",
    DDColorWay(512),
    Source(
        f"{_DDCOLOR}/ddcolor_artistic/resolve/{_ARTISTIC_REVISION}/pytorch_model.bin",
        "5a076e84efce59848394f572a105f7b78f7f6e917f615d1ee88537241b96dca3",
        911_914_869,
        "Apache-2.0",
    ),
)
DDCOLOR_TINY = Published(
    "ddcolor-tiny",
    "DDColor, with a small encoder",
    2023,
    "ddcolor-tiny",
    DDColorWay(512),
    Source(
        f"{_DDCOLOR}/ddcolor_paper_tiny/resolve/{_TINY_REVISION}/pytorch_model.bin",
        "8a1277bc90a1bfbb6d2d83933a9a6bc821931879ca93e26e4fcec12165d41fce",
        220_372_845,
        "Apache-2.0",
    ),
)

MODELS = (
    ZHANG2016,
    ZHANG2017,
    DEOLDIFY_ARTISTIC,
    DEOLDIFY_STABLE,
    DEOLDIFY_VIDEO,
    DDCOLOR,
    DDCOLOR_ARTISTIC,
    DDCOLOR_TINY,
)
