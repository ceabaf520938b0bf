FROM python:3.12-slim

# Build with --build-arg EXTRAS="[train]" to train the neural and word2vec recipes.
ARG EXTRAS=""

COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source${EXTRAS}" \
    && useradd --create-home --uid 10001 rxpulse \
    && install --directory --owner rxpulse --mode 700 /data

USER rxpulse
WORKDIR /home/rxpulse
ENV RXPULSE_DATA_DIR=/data
EXPOSE 8000
CMD ["rxpulse", "serve", "--host", "0.0.0.0"]
