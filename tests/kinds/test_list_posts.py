from foldwise.kinds.kind import Classified, Kind
from foldwise.kinds.vouching import vouch


def test_a_list_is_not_split_over_folders_by_what_its_posts_say():
    posts = [Classified(Kind.LIST, 0.99, False)] * 30
    strays = [Classified(kind, 0.95, False) for kind in (Kind.NOTICE, Kind.NEWSLETTER, Kind.BOUNCE)]
    *_, notice, offer, bounce = vouch(["A topic"] * 33, posts + strays)
    assert (notice.kind, offer.kind, bounce.kind) == (Kind.LIST, Kind.LIST, Kind.BOUNCE)
    assert notice.may_move
