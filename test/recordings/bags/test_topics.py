import pytest

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.bags.topics import fix_topic, transform_topics


def test_the_robots_own_fix_is_found_or_left_alone(caplog):
    assert fix_topic("", ["/target/fix", "/ublox/fix"]) == "/ublox/fix"
    assert fix_topic("", ["/base/fix", "/rover/gps/fix"]) == "/rover/gps/fix"
    assert fix_topic("", ["/a/fix", "/b/fix"]) == "" and "--fix-topic" in caplog.text
    assert fix_topic("b/fix", ["/a/fix", "/b/fix"]) == "/b/fix"
    with pytest.raises(InputError, match="topics with some: /a/fix"):
        fix_topic("/c/fix", ["/a/fix"])


def test_another_robots_tf_is_left_out():
    topics = ["/tf", "/one/tf_static", "/two/tf", "/tf_old"]
    assert transform_topics("/one/color/image", topics) == {"/tf": False, "/one/tf_static": True}
