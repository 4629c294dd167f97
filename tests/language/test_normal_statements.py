import pytest

from app.language.normal_statements import regions_called_normal


@pytest.mark.parametrize(
    ("sentence", "regions"),
    [
        ("Both lungs look clear.", "lungs"),
        ("Clear lungs, normal heart size.", "lungs heart"),
        ("Cardio-mediastinal outline is unremarkable.", "heart mediastinum"),
        ("Normal heart and mediastinal outline.", "heart mediastinum"),
        ("The heart, lungs and bones are within normal limits.", "heart lungs bones"),
        ("No acute bony or pleural abnormality.", "bones pleura"),
        ("NO ACUTE CARDIOPULMONARY PROCESS", "heart lungs pleura"),
        ("Normal chest.", "heart mediastinum lungs pleura"),
        ("The heart is not enlarged.", "heart"),
        ("The heart is enlarged and the lungs are clear.", "lungs"),
        ("The heart is stable and normal in size.", "heart"),
        ("Enlarged heart, clear lungs.", "lungs"),
        ("Cardiomegaly with clear lungs.", "lungs"),
        ("The lungs are hyperinflated but clear.", "lungs"),
        ("The lungs are hyperexpanded and clear.", "lungs"),
        ("Normal heart size with mediastinal clips.", "heart"),
        ("The lungs are clear, the heart is enlarged.", "lungs"),
        ("The lungs are otherwise clear.", ""),
        ("The right lung is clear.", ""),
        ("Lung volumes are normal.", ""),
        ("The lungs are clear of consolidation.", ""),
        ("The heart is at the upper limit of normal.", ""),
        ("No pleural effusion.", ""),
        ("No focal airspace disease.", ""),
        ("No change in the chronic lung disease.", ""),
        ("Pulmonary vascularity is normal.", ""),
    ],
)
def test_regions_called_normal(sentence, regions):
    assert regions_called_normal(sentence) == set(regions.split())
