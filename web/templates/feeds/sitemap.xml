<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  {% for url, changed in pages %}
  <url><loc>{{ settings.base_url }}{{ url }}</loc>{% if changed %}<lastmod>{{ changed | timestamp }}</lastmod>{% endif %}</url>
  {% endfor %}
</urlset>
