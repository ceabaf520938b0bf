FROM python:3.12-slim

# Build with --build-arg EXTRAS="[train]" to train the neural and word2vec recipes.
ARG EXTRAS=""

COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source${EXTRAS}" \
    && useradd --create-home --uid 10001 rxpulse \
    && install --directory --owner rxpulse --mode 700 /data
COPY LICENSE NOTICE /usr/share/doc/rxpulse/

USER rxpulse
WORKDIR /home/rxpulse
# RxPulse sets the last three itself. Here they also cover any other Python that is run in the image.
ENV RXPULSE_DATA_DIR=/data \
    ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1 DISABLE_SAFETENSORS_CONVERSION=1
EXPOSE 8000
CMD ["rxpulse", "serve", "--host", "0.0.0.0"]
