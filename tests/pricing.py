"""Invented vendors' pricing pages, as untidy as the Markdown that an extractor makes of real ones."""

from tests.world import page

_MENU = """[Skip to content](#main)

* [Product](/product)
* [Customers](/customers)
* [Pricing](/pricing)
* [Log in](/login)

We use cookies to improve your experience. Accept all

New: get $50 in credits when you refer a friend →

"""
_FOOT = "\n\n[Privacy](/privacy) [Terms](/terms)\n\n© 2026. All rights reserved.\n"

_KESTREL = """# Plans that grow with your team

Monthly Yearly (save 20%)

### Free

$0

Free for everyone

* Unlimited members
* 8 integrations
* 10 MB file uploads

[Get started](/signup)

### Team

Most popular

$14

per seat/month

Billed yearly

* Everything in Free
* 50 integrations
* Export to PDF

[Get started](/signup)

### Business

$29

per seat/month

* Everything in Team
* Audit logs
* SAML SSO

### Enterprise

Custom

[Contact sales](/sales)

> "Kestrel saved us $40,000 a year." — A. Customer

## Questions

**Is there a discount for students?**

Yes. Students get 50% off any paid plan.

**How long is the free trial?**

Every paid plan can be tried for 21 days without a card."""

_PLOVER = """Simple, honest pricing

Starter

For people getting organised

$6/mo

Start free trial

Up to 3 projects

5 GB of storage

Recommended

Pro

For small teams that ship

$11/mo

Start free trial

Up to 40 projects

250 GB of storage

Priority support

Need more room? Extra storage is $2 for every 100 GB."""

_MARLOW = """## Compare plans

|  | Solo | Studio | Agency |
| --- | --- | --- | --- |
| Price | $16 / month | $32 / month | $90 / month |
| Guests | 5 | 25 | Unlimited |
| Audit logs | ✗ | ✓ | ✓ |
| Extra guest | $3 | $2 | — |

Prices exclude VAT. Marlow has raised $12 million to date."""

_TEALE = """# Pricing

Teale keeps it simple.

- **Basic** – €8 per user per month
- **Plus** – €15 per user per month

All plans come with 30 days of history."""


def _vendor(name, text, snippet):
    return page(f"{name.lower()}.example", snippet, f"Pricing | {name}", "pricing", page=_MENU + text + _FOOT)


WEB = [
    _vendor("Kestrel", _KESTREL, "Kestrel has a plan for every team. Start for free and upgrade as you grow."),
    _vendor("Plover", _PLOVER, "Simple, honest pricing. Try Plover free, with no card."),
    _vendor("Marlow", _MARLOW, "Compare Marlow plans and find the one that fits your studio."),
    _vendor("Teale", _TEALE, "Teale keeps it simple. See our plans."),
    page(
        "blog.example",
        "What is the price of a good tracker? We left Kestrel and Plover for Wren, which costs $99 a month.",
        "Ten alternatives to Kestrel, Plover and Marlow",
    ),
    page("forum.example", "Does anyone know what Marlow or Teale cost these days? Thanks!", "Price question"),
]
