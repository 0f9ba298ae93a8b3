"""The default recipe, and each paper's."""

from relook.core.contrastive.recipe import recipe_for
from relook.core.encoders.models import BASE_ENCODER, SMALL_ENCODER


def test_the_recipes():
    encoders = [recipe_for("infonce", 5000, gpu).encoder for gpu in (False, True)]
    assert encoders == [SMALL_ENCODER, BASE_ENCODER]
    for method, encoder, *figures in [
        ("sharedcon", "bert-base-uncased", 8, 1e-5, 0.5, 0.75, 6),
        ("infonce", "bert-base-multilingual-cased", 128, 3e-5, 0.2, 0.3, 4),
    ]:
        r = recipe_for(method, 5000, False, "paper")
        assert [r.batch_size, r.learning_rate, r.temperature, r.ce_weight, r.epochs] == figures
        assert r.encoder.endswith(encoder) and r.anchor_gradients and not r.frozen
