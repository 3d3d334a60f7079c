import pkgutil

import pytest

from sweep.execution.ray_backend import ray_compat


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("ray._private.ray_constants", "ENABLE_RAY_CLUSTER"),
        ("ray._private.ray_constants", "NUM_REDIS_GET_RETRIES"),
        ("ray._private.ray_constants", "RAY_ENABLE_UV_RUN_RUNTIME_ENV"),
        ("ray._private.services", "ConsolePopen"),
        ("ray._private.state", "available_resources_per_node"),
        ("ray._private.authentication.authentication_utils", "is_token_auth_enabled"),
        ("ray._raylet", "AuthenticationTokenLoader.get_raw_token"),
    ],
)
def test_ray_has_the_private_names_that_ray_compat_uses(module, name):
    assert pkgutil.resolve_name(f"{module}:{name}") is not None


def test_override_constants_restores_the_original_value():
    from ray._private import ray_constants

    original = ray_constants.NUM_REDIS_GET_RETRIES
    with ray_compat.override_constants(NUM_REDIS_GET_RETRIES=original + 1):
        assert original + 1 == ray_constants.NUM_REDIS_GET_RETRIES
    assert original == ray_constants.NUM_REDIS_GET_RETRIES


def test_override_constants_rejects_a_name_that_ray_lacks():
    with pytest.raises(AttributeError, match="REMOVED"), ray_compat.override_constants(REMOVED=1):
        pass
