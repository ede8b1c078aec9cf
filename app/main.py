"""The ASGI application, set up from the environment: `uvicorn app.main:app`."""

from .api.application import create_app
from .settings import read_settings

app = create_app(read_settings())
