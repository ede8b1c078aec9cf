"""The ASGI application, set up from the environment: `uvicorn app.main:app`."""

from .api.application import create_app
from .api.upgrades import decline_upgrades
from .jobs.cores import pin_blas
from .settings import read_settings

pin_blas()
decline_upgrades()
app = create_app(read_settings())
