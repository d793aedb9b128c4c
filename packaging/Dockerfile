# This file has not been run. After `./dev package`, from the repository's root:
#   docker build -f packaging/Dockerfile -t warpglass build-release/packages
#   docker run --gpus all --pid host --cap-add SYS_ADMIN -p 127.0.0.1:9400:9400 warpglass
# NVIDIA's container runtime brings NVML. The counters also need a CUPTI: see docs/install.md.
FROM debian:12-slim
COPY warpglass_*.deb /tmp/
RUN apt-get update && apt-get install -y /tmp/warpglass_*.deb && rm -r /tmp/*.deb /var/lib/apt/lists/*
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
EXPOSE 9400
ENTRYPOINT ["warpglass"]
CMD ["serve", "--listen", "0.0.0.0", "--port", "9400"]
