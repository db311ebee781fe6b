"""The figures that the two papers print, by data set and catalog row."""

from collections.abc import Sequence

Published = dict[str, dict[str, dict[str, float]]]

MCNN_MODELS = (
    "liwc",
    "visual",
    "vqa",
    "att-rnn",
    "eann-no-events",
    "mvae",
    "safe",
    "bert-mvnn",
    "mcnn",
)
MCNN_STAGES = ("mcnn-text", "mcnn-visual", "mcnn-similarity", "mcnn")
MCNN_FIGURES = ("accuracy", "fake_precision", "fake_recall", "fake_f1")
SE_MODELS = ("bert", "swin", "att-rnn", "eann", "mvae", "amfb", "textcnn-se")
SE_MODULES = ("textcnn-se-no-se-no-cnn", "textcnn-se-no-se", "textcnn-se-no-cnn", "textcnn-se")
SE_FIGURES = ("accuracy", "fake_f1", "real_f1")


def _table(models: Sequence[str], figures: Sequence[str], rows: dict[str, str]) -> Published:
    """Each data set has a line of thousandths for each figure, with a column for each model."""
    return {
        data_set: {
            model: {
                figure: int(value) / 1000 for figure, value in zip(figures, column, strict=True)
            }
            for model, *column in zip(models, *map(str.split, text.split("/")), strict=True)
        }
        for data_set, text in rows.items()
    }


MCNN_TABLE_2 = _table(
    MCNN_MODELS,
    MCNN_FIGURES,
    {
        "TI-CNN": "796 758 778 899 855 908 922 956 963 / 807 761 773 904 863 915 937 964 972 / "
        "789 752 784 883 843 909 935 959 964 / 798 756 778 894 852 912 936 961 968",
        "MCG-FNeWS": "774 743 763 783 823 876 924 940 947 / 780 754 772 789 836 883 939 941 952 / "
        "772 743 773 792 824 873 930 943 942 / 776 748 773 790 830 878 929 941 946",
        "MediaEval": "684 596 631 664 715 743 762 769 784 / 703 695 765 749 822 832 831 828 850 / "
        "692 518 509 615 638 784 822 814 814 / 697 593 611 676 719 807 823 821 831",
        "FakeNewsNet": "822 649 705 769 759 812 874 880 884 / 785 668 723 735 764 803 889 948 973 /"
        " 846 787 764 942 806 835 903 893 867 / 815 720 743 826 784 819 896 919 917",
    },
)
MCNN_TABLE_3 = _table(
    MCNN_STAGES,
    MCNN_FIGURES,
    {
        "TI-CNN": "948 950 958 963 / 957 962 968 972 / 951 950 960 964 / 954 957 963 968",
        "MCG-FNeWS": "926 936 941 947 / 931 939 940 952 / 920 932 942 942 / 925 936 940 946",
        "MediaEval": "742 753 771 784 / 811 820 835 850 / 775 782 806 814 / 793 801 820 831",
        "FakeNewsNet": "857 866 875 884 / 959 962 969 973 / 845 855 865 867 / 899 904 910 917",
    },
)
SE_TABLE_3 = _table(
    SE_MODELS,
    SE_FIGURES,
    {
        "MediaEval": "831 834 664 741 745 883 903 / 852 871 676 610 758 920 924 / "
        "802 766 651 810 730 810 866",
        "Weibo": "870 713 772 791 824 832 897 / 880 702 692 780 809 840 902 / "
        "858 724 754 800 837 830 890",
    },
)
SE_TABLE_4 = _table(
    SE_MODULES, SE_FIGURES, {"Weibo": "887 893 889 897 / 894 900 896 902 / 879 885 881 890"}
)
SE_FIGURES_6_TO_10 = _table(
    ("bert", "bert-cnn3", "bert-cnn4", "swin", "swin-cnn3", "swin-cnn4", "textcnn-se"),
    ("accuracy",),
    {"Weibo": "870 881 878 713 729 721 897"},
)
"""Those that follow from the paper's text. The others are only drawn."""

SE_PARAMETERS = {
    "textcnn-se": 700_000,
    "e-sum": 11_030_000,
    "e-con": 11_030_000,
    "m-to-o": 33_080_000,
    "o-to-m": 33_080_000,
    "cross-a": 11_020_000,
    "cross-a-c": 22_040_000,
}
SE_SETTINGS = {
    "text_length": (33, 95),
    "batch_size": (70, 70),
    "learning_rate": (0.0001, 0.00005),
    "epochs": (100, 100),
    "dropout": (0.2, 0.6),
}
"""For Twitter and for Weibo."""
SE_SHORT_WORDS = 0.97

MCNN_COUNTS = {
    "TI-CNN": (11_941, 8_074, 6_529),
    "MCG-FNeWS": (19_258, 19_186, 34_096),
    "MediaEval": (7_898, 6_026, 514),
    "FakeNewsNet": (320, 528, 683),
}
"""Fake posts, real posts and pictures."""
SE_COUNTS = {
    "MediaEval": (6_827, 4_993, 717, 1_215, 410),
    "Weibo": (6_476, 4_096, 1_136, 1_215, 13_274),
}
"""Fake and real training posts, fake and real test posts, and pictures."""
