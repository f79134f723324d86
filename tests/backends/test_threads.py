import pytest

from tests.backends.contract import SameBytesContract


class TestThreads(SameBytesContract):
    @pytest.fixture(params=[2, 7])
    def backend_flags(self, request):
        return ["--threads", request.param]
