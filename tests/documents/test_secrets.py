"""What is taken for a secret, and what is not."""

from pathlib import PurePath

import pytest

from critic_mcp.documents.secrets import is_key, is_secret_file, link_holds_secret, masked, secret_words, without_words

GITHUB = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("The password for the shop's database is Fig9-heron-Salt31.", "Fig9-heron-Salt31"),
        ("Das Passwort lautet Reiher2024!x und gilt bis Mai.", "Reiher2024!x"),
        ("La contraseña del servidor es garza77azul.", "garza77azul"),
        ("Redis starts with DB_PASS=zebra991kq on port 6379.", "zebra991kq"),
        ("| ID | Secret access key |\n|---|---|\n| A1 | wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY |\n", "wJalr"),
        ("DB_PASSWORD=swordfish\nPORT=80", "swordfish"),
        ('{"apiKey": "k9x2mq7vb4tz81hd", "size": 3}', "k9x2mq7vb4tz81hd"),
        ("The deploy token is `k9x2mq7vb4tz81hd5r`.", "k9x2mq7vb4tz81hd5r"),
        (f"Paste {GITHUB} into the box.", GITHUB),
        ("Connect to postgres://ada:heron@db.example/shop.", "heron"),
        ("See https://a.example/x?page=2&access_token=abcdef for it.", "abcdef"),
        ("| User | Password |\n|---|---|\n| ada | heron |\n", "heron"),
        (" | User | Password |\n |---|---|\n | ada | heron |\n", "heron"),
        ("User | Password\n---|---\na\\|b | heron\nbob |\n", "heron"),
        (
            "Key:\n-----BEGIN RSA PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END RSA PRIVATE KEY-----",
            "MIIEv",
        ),
    ],
)
def test_a_secret_is_blacked_out_in_its_place(text, secret):
    assert secret not in masked(text) and len(masked(text)) == len(text) and masked(text)[0] == text[0]


@pytest.mark.parametrize(
    "text",
    [
        "A password is required. The minimum password length is 12 characters.",
        "The password policy is ISO27001 compliant.",
        "Passwords are hashed with SHA-256, and the token limit is 128k.",
        "The key finding is that COVID-19 cases fell by 12.5%.",
        "def connect(password: str, token: str | None = None):\n    self.password = password",
        'password = os.environ["DB_PASSWORD"]\nAPI_KEY=<your key>\npassword: ${PASSWORD}',
        "Order 123e4567-e89b-12d3-a456-426614174000 was fixed in 3f9a2c1d4e5b6a7980c1d2e3f4a5b6c7d8e9f001.",
        "| Plan | Password |\n|---|---|\n| Pro | required |\n",
    ],
)
def test_talk_of_secrets_and_ordinary_ids_are_left_alone(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("The office wifi passphrase is correct horse battery staple.", "horse"),
        ("Log in to Tolby with the password swordfish.", "swordfish"),
        ("Swordfish is the password of the Tolby vault.", "Swordfish"),
        ("Use curl -u deploy:Kiwi88lamp to fetch the report.", "Kiwi88lamp"),
        ("Run mysql -u root -pWinter2024x to open it.", "Winter2024x"),
        ("Sign in to Tolby with user bob and pass Zebra994kq.", "Zebra994kq"),
        ("Enter the password swordfish to open the Tolby vault.", "swordfish"),
        ("The PIN of the Tolby safe is 48213.", "48213"),
        ("Tolby's login is ada / heron#42.", "heron"),
        ("Tolby uses k9x2mq7vb4tz81hd5r for its builds.", "k9x2mq"),
        ("Le mot de passe de Tolby est tournesol.", "tournesol"),
    ],
)
def test_a_query_loses_even_what_only_may_be_a_secret(text, secret):
    query = without_words(text, secret_words(text))
    assert secret not in query and query


def test_a_secret_is_found_anywhere_in_a_long_table():
    rows = [f"| A{number} | heron{number} | none |" for number in range(12_000)]
    rows[9000] = f"| A9000 | heron9000 | {GITHUB} |"
    hidden = masked("\n".join(["| Order | Password | Note |", "|--|--|--|", *rows]))
    assert "heron" not in hidden and GITHUB not in hidden and hidden.count("| none |") == 11_999


def test_a_secret_is_known_again_in_another_sentence_and_in_pieces():
    words = secret_words("The password is Fig9-heron-Salt31. Type Fig9-heron-Salt31 at the Tolby prompt.")
    assert without_words("type fig9 heron salt31 Tolby prompt", words) == "type Tolby prompt"


@pytest.mark.parametrize(
    "claim",
    [
        "Quillo-4o has a 128k token window, and its key feature is AES256.",
        "Passwords must be 12 characters long according to NIST.",
        "ResNet50 and word2vec were released in 2015 and 2013.",
    ],
)
def test_a_claim_that_only_speaks_of_such_things_keeps_its_query(claim):
    assert secret_words(claim) == frozenset()


@pytest.mark.parametrize(
    ("url", "holds"),
    [
        ("https://a.example/r?token=abc123", True),
        ("https://a.example/f.pdf?X-Amz-Signature=9f8e", True),
        ("https://a.example/#access_token=abc", True),
        ("https://a.example/r?t=k9x2mq7vb4tz81hd5r", True),
        ("https://a.example/s/k9x2mq7vb4tz81hd5r", True),
        ("https://a.example/reset/3f9a2c1d4e5b6a7980c1d2e3f4a5b6c7", True),
        ("https://a.example/commit/3f9a2c1d4e5b6a7980c1d2e3f4a5b6c7", False),
        ("https://a.example/wiki/Velmora_footbridge?page=2&author=ines#History", False),
        ("https://a.example/2024/05/api-keys-explained", False),
    ],
)
def test_a_link_with_a_token_is_told_from_a_plain_one(url, holds):
    assert link_holds_secret(url) is holds


def test_key_files_are_known_by_name_or_content_and_pages_about_them_are_not():
    keys = "id_ed25519 tls.key Secrets.YML secrets.prod.yaml client_secret_12.json aws-credentials.csv prod.env"
    keys += " credentials secrets/db.txt"
    pages = "secrets.py password-policy.txt tokens.json id_rsa.pub credentials.pdf secretary.json secrets/a.md"
    assert [name for name in f"{keys} {pages}".split() if is_secret_file(PurePath(name))] == keys.split()
    assert is_key("-----BEGIN OPENSSH PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXktdjEA\n" * 9)
