"""A repository of services that all log with Winston."""

SCOPE, NEW = "services/*/index.js", "services/shipping/index.js"
NAMES = ["accounts", "billing", "catalog", "email", "orders", "search"]
WINSTON = "const winston = require('winston');\nconst logger = winston.createLogger();\n"
PINO = "const pino = require('pino');\nconst logger = pino();\n"
CONVENTION = {
    "subject": "Logging",
    "fact": "Every service logs with Winston.",
    "citations": ["services/billing/index.js:2"],
    "applies_to": SCOPE,
    "require": r"require\('winston'\)",
}


def service_code(name, logging=WINSTON):
    return f"{logging}\nexports.{name} = () => logger.info('{name} is up');\n"


def services(names=NAMES, logging=WINSTON):
    return {f"services/{name}/index.js": service_code(name, logging) for name in names}
