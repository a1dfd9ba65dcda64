import pytest

from conformkit.armature.versions import SPEC_VERSION, follow, followed


def test_the_newest_version_applies_until_a_program_names_one():
    with follow("0.112.0"):
        inside = followed()
    assert (inside.named, inside.since("0.112.0"), inside.since("0.116.0")) == (True, True, False)
    assert (followed().named, followed().version) == (False, SPEC_VERSION)


@pytest.mark.parametrize("version", ["0.108.0", "1.0.0", "v0.112.0", "0.112"])
def test_a_version_that_is_not_implemented_is_refused(version):
    with pytest.raises(ValueError, match=SPEC_VERSION), follow(version):
        pass
