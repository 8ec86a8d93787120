FROM python:3.14-slim

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt && useradd --create-home varsift
COPY .streamlit .streamlit
COPY app.py .
COPY core core
COPY pages pages
COPY sample_data sample_data

USER varsift
ENV NUMBA_CACHE_DIR=/home/varsift/numba MALLOC_ARENA_MAX=2
# Compile the inner loops now, so that no visitor waits for them.
RUN python -c "import core; core.warm_up()"

EXPOSE 8501
HEALTHCHECK --start-period=20s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=4)"]
ENTRYPOINT ["streamlit", "run", "app.py", "--server.address=0.0.0.0", "--server.headless=true"]
