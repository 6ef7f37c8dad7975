"""Where the checks cannot tell that something was forgotten, the model is shown the spot."""

import json

import pytest

from tests.fake_model import shown

SIZES = ["small", "medium", "large", "bulky"]


def parcel(sizes):
    choices = "".join(f'        ("{size}", "{size.title()}"),\n' for size in sizes)
    field = "    size = models.CharField(max_length=9, choices=SIZES)\n"
    return {"post/models.py": f"class Parcel(models.Model):\n    SIZES = [\n{choices}    ]\n{field}"}


def migration(name, operation):
    text = f"class Migration(migrations.Migration):\n    operations = [\n        migrations.{operation},\n    ]\n"
    return {f"post/migrations/{name}.py": text}


def new_choice(repo):
    for count in (2, 3, 4):
        choices = [(size, size.title()) for size in SIZES[:count]]
        operation = f'AlterField("parcel", "size", models.CharField(max_length=9, choices={choices}))'
        repo.commit(parcel(SIZES[:count]) | migration(f"000{count}_alter_parcel_size", operation))
    repo.write(parcel([*SIZES, "pallet"]) | migration("0005_purge", 'RunSQL("DELETE FROM post_courier")'))
    return "post/migrations/0004_alter_parcel_size.py", "bulky"


def new_field(repo):
    def interface(names):
        return {"src/Venue.ts": "export interface Venue {\n" + "".join(f"  {n}: string;\n" for n in names) + "}\n"}

    # Too long to be shown whole, with the two schemas far apart.
    fields = ["street", "seatCount", "openSince"]
    others = {f"Report{number}": [f"column{number}x{n}" for n in range(8)] for number in range(120)}
    named = {"Artist": ["stageName", "website"], **others, "Venue": fields}
    schemas = {name: {"properties": {key: {"type": "string"} for key in keys}} for name, keys in named.items()}
    spec = json.dumps({"openapi": "3.1.0", "components": {"schemas": schemas}}, indent=2)
    repo.commit(interface(fields) | {"api/openapi.json": spec + "\n"})
    repo.write(interface([*fields, "website"]))
    return "api/openapi.json", "openSince"


def later_copy(repo):
    def role(verbs):
        return "kind: ClusterRole\nrules:\n- resources:\n  - parcels/status\n  verbs:\n" + "".join(
            f"  - {verb}\n" for verb in verbs
        )

    for verbs in (["deletecollection"], ["deletecollection", "impersonate"]):
        repo.commit({"deploy/role.yaml": role(verbs)})
        repo.commit({"chart/role.yaml": role(verbs)})
    repo.write({"deploy/role.yaml": role(["deletecollection", "impersonate", "escalate"])})
    return "chart/role.yaml", "impersonate"


def last_of_many_edits(repo):
    def steps(edited):
        calls = (
            f"check_{'abcdefgh'[n // 8]}{'abcdefgh'[n % 8]}({'answer' if n < edited else 'request'})" for n in range(50)
        )
        return "".join(f"def run_{call[6:8]}():\n    prepare_everything()\n    {call}\n\n\n" for call in calls)

    for header in ("", "import os\n", "import sys\n"):
        repo.commit(dict.fromkeys(("a/steps.py", "b/steps.py"), header + steps(0)))
    repo.write({"a/steps.py": header + steps(50), "b/steps.py": header + steps(49)})
    return "b/steps.py", "check_gb(request)"


def generated_too_early(repo):
    def both(field, said):
        remark = f"{said} names the person who signs for the parcel at the door."
        return f"type Spec struct {{\n\t// {remark}\n\t{field} string\n}}\n", f"{field}:\n  description: {remark}\n"

    paths = "api/types.go", "crd/parcels.yaml"
    repo.commit(dict(zip(paths, both("Receiver", "Receiver"), strict=True)))
    repo.write({paths[0]: both("Recipient", "Recipient")[0], paths[1]: both("Recipient", "Receiver")[1]})
    return paths[1], "Receiver names"


@pytest.mark.parametrize("omission", [new_choice, new_field, later_copy, last_of_many_edits, generated_too_early])
def test_the_forgotten_spot_is_in_the_question(repo, lockstep, omission):
    path, neighbour = omission(repo)
    question = lockstep("check", "--question").out
    assert shown(question, path, neighbour)
