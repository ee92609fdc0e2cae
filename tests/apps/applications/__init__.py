from .adminer import Adminer
from .application import Application
from .dokuwiki import DokuWiki
from .jupyterlab import JupyterLab
from .mediawiki import MediaWiki
from .roundcube import Roundcube
from .transmission import Transmission

# The slowest first.
_ALL: list[type[Application]] = [Roundcube, JupyterLab, DokuWiki, Transmission, MediaWiki, Adminer]
APPLICATIONS = {application.name: application for application in _ALL}
