from collections import Counter

import pytest

from verimodal.core.errors import InputError
from verimodal.data.reading import ReadOptions, read


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def summary(posts):
    return [(post.id, post.text, len(post.images), post.label) for post in posts]


def test_a_folder_of_pictures_and_then_of_a_table(tmp_path):
    lay_out(tmp_path, dict.fromkeys(["Fake/a.JPG", "real/b.png", "real/Thumbs.db", "._a.jpg"], ""))
    assert summary(read(tmp_path)) == [("Fake/a.JPG", "", 1, "fake"), ("real/b.png", "", 1, "real")]
    lay_out(tmp_path, {"posts.csv": "text,image\nShark,real/b.png"})
    assert summary(read(tmp_path)) == [("1", "Shark", 1, None)]


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv does not exist"):
        read(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("folder", "pictures_only", "counts"),
    [
        ("mediaeval", True, {"train": 11_831, "test": 1_932}),
        ("mediaeval/mediaeval2016", True, {None: 13_761}),
        ("weibo", False, {"train": 7_531, "test": 1_996}),
        ("fakeddit-layout", False, {"train": 30, "validation": 10, "test": 10}),
        ("fakenewsnet", False, {None: 41}),
    ],
)
def test_published_counts(public_data, folder, pictures_only, counts):
    posts = read(public_data / folder, ReadOptions(pictures_only=pictures_only), labels="required")
    assert Counter(post.split for post in posts) == counts


def test_the_2016_test_set_of_mediaeval(tmp_path):
    time = "Wed Apr 17 18:57:37 +0000 2013"
    header = "post_id\tpost_text\timage_id\ttimestamp\tlabel\n"
    files = {
        "devset/posts.txt": f'{header}1\t"a\tsandy_fake_1\t{time}\tfake',
        "devset/Images/Hurricane Sandy/fakes/sandy_fake_1.jpg": "",
        "testset/posts_groundtruth.txt": f"{header}2\tb\tairstrikes_1\t{time}\treal",
        "testset/Mediaeval2016_TestSet_Images/airstrikes_1.png": "",
    }
    posts = read(lay_out(tmp_path / "mediaeval2016", files))
    assert summary(posts) == [("1", '"a', 1, "fake"), ("2", "b", 1, "real")]
    assert [(one.event, one.split) for one in posts] == [
        ("Hurricane Sandy", "train"),
        ("airstrikes", "test"),
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"all.csv": "title,text,main_img_url,type\nA,b,http://x.test/a,fake", "p/1.jpg": ""},
            [("1", "A\n\nb", 1, "fake")],
        ),
        (
            {"t.csv": "id,text,piclist,label\n7,a,x.jpg\ty.jpg,0\n8,b,,1", "rumor_pic/x.jpg": ""},
            [("7", "a", 1, "fake"), ("8", "b", 0, "real")],
        ),
        (
            {
                "politifact_real.csv": "id,news_url,title\np1,u,A\np2,u,B",
                "politifact/real/p1/news content.json": '{"text": "b"}',
            },
            [("p1", "A\n\nb", 0, "real"), ("p2", "B", 0, "real")],
        ),
    ],
    ids=["TI-CNN", "MCG-FNeWS", "FakeNewsNet"],
)
def test_other_layouts(tmp_path, files, expected):
    assert summary(read(lay_out(tmp_path, files))) == expected
