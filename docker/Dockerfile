FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/cbvir uv sync --locked --no-dev --extra production --no-editable --compile-bytecode

FROM python:3.12-slim
RUN useradd --uid 1000 --create-home cbvir && install -d -o cbvir -m 700 /library /cache
COPY --from=build /opt/cbvir /opt/cbvir
ENV PATH=/opt/cbvir/bin:$PATH CBVIR_HOME=/library CBVIR_CACHE=/cache/cbvir HF_HOME=/cache/huggingface
USER cbvir
EXPOSE 8420
ENTRYPOINT ["cbvir"]
CMD ["web", "--host", "0.0.0.0"]
