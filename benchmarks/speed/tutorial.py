"""The peer: FastAPI, joblib and scikit-learn, as tutorials put them together."""

import os

import joblib
import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
model = joblib.load(os.environ["TUTORIAL_MODEL"])


class Request(BaseModel):
    samples: list[list[float]]


class Reply(BaseModel):
    predictions: list[float]


@app.post("/predict")
def predict(request: Request) -> Reply:
    return Reply(predictions=model.predict(np.array(request.samples)).tolist())
