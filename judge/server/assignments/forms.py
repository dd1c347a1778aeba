"""The form of the assignment editor."""

from typing import Any

from django import forms

from judge.course.assignment.parser import MAX_BYTES
from judge.util.text import decode_text


class AssignmentForm(forms.Form):
    """An assignment file, typed or uploaded, and the version that it was edited from."""

    text = forms.CharField(required=False, strip=False)
    file = forms.FileField(required=False)
    version = forms.IntegerField(required=False)

    def clean(self) -> dict[str, Any]:
        """Set `text` to the uploaded file if there is one, with LF line endings."""
        file = self.cleaned_data.get("file")
        if file and file.size > MAX_BYTES:
            raise forms.ValidationError(f"{file.name} is too large: the limit is {MAX_BYTES:,} bytes.")
        text = decode_text(file.read() if file else self.cleaned_data.get("text", ""))
        if text is None:
            raise forms.ValidationError(f"{file} is not a text file.")
        return self.cleaned_data | {"text": text}
