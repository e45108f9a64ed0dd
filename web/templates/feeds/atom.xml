<?xml version="1.0" encoding="utf-8"?>
{% set origin = settings.base_url or "urn:jiehuo:" %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ page if settings.base_url else origin ~ page }}</id>
  <title>{{ [title, site_name()] | select | join(" · ") }}</title>
  <link href="{{ page }}"/>
  <link rel="self" href="{{ here().removeprefix('' | rooted) | absolute }}"/>
  <author><name>{{ site_name() }}</name></author>
  <updated>{{ entries | map(attribute=3) | select | max | default(none) | timestamp }}</updated>
  {% for title, url, author, date, text in entries %}
  <entry>
    <id>{{ origin }}{{ url }}</id>
    <title>{{ title }}</title>
    <link href="{{ url | absolute }}"/>
    {% if author %}<author><name>{{ author }}</name></author>{% endif %}
    <updated>{{ date | timestamp }}</updated>
    <summary>{{ text }}</summary>
  </entry>
  {% endfor %}
</feed>
