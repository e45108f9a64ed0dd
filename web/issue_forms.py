"""The forms for issues and webhooks."""

from flask import request
from flask_babel import lazy_gettext
from wtforms import BooleanField, SelectChoice, SelectField, StringField, TextAreaField, URLField

from kb.issues.views import FIELDS, STATUSES, Issue, as_text
from web import labels
from web.forms import Form


def as_typed(issue: Issue | None) -> dict[str, str]:
    return {name: as_text(getattr(issue, name, None)) for name in FIELDS}


class IssueForm(Form):
    symptom = TextAreaField(lazy_gettext("Symptom"), render_kw={"rows": 2, "required": True})
    product = StringField(lazy_gettext("Product"))
    component = StringField(lazy_gettext("Component"))
    status = SelectField(
        lazy_gettext("Status"),
        choices=[
            SelectChoice("", lazy_gettext("As the sources say")),
            *(SelectChoice(status, labels.STATUSES[status]) for status in STATUSES),
        ],
        default="",
    )
    affected_versions = StringField(lazy_gettext("Affected versions"))
    fixed_in = StringField(lazy_gettext("Fixed in"))
    devices = StringField(lazy_gettext("Devices"))
    upstream = StringField(lazy_gettext("Upstream issues"))
    cause = TextAreaField(lazy_gettext("Cause"), render_kw={"rows": 2})
    workaround = TextAreaField(lazy_gettext("Workaround"), render_kw={"rows": 3})
    staff_only = BooleanField(lazy_gettext("Only staff see what I write here"))

    def changes(self) -> dict[str, str | None]:
        """Only what was changed: the rest goes on following its sources, and keeps their visibility."""
        return {
            name: self.text(name) or (None if name == "status" else "")
            for name in FIELDS
            if name in request.form and self.text(name).split() != request.form.get(f"was_{name}", "").split()
        }


class WebhookForm(Form):
    url = URLField(lazy_gettext("Address"), render_kw={"required": True})
    format = SelectField(
        lazy_gettext("Format"),
        choices=[
            SelectChoice("json", "JSON"),
            SelectChoice("wecom", lazy_gettext("WeCom")),
            SelectChoice("dingtalk", lazy_gettext("DingTalk")),
            SelectChoice("feishu", lazy_gettext("Feishu")),
        ],
    )
    secret = StringField(
        lazy_gettext("Secret"),
        description=lazy_gettext("The bot's signing secret. For JSON, leave it empty to get a new one."),
        render_kw={"autocomplete": "off"},
    )
