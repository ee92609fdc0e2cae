// No request but those that a page or the user makes.
pref("app.normandy.enabled", false);
pref("browser.newtab.preload", false);
pref("browser.newtabpage.activity-stream.feeds.system.topstories", false);
pref("browser.newtabpage.activity-stream.showSponsoredTopSites", false);
pref("browser.places.speculativeConnect.enabled", false);
pref("browser.region.network.url", "");
pref("browser.region.update.enabled", false);
pref("browser.safebrowsing.blockedURIs.enabled", false);
pref("browser.safebrowsing.downloads.enabled", false);
pref("browser.safebrowsing.malware.enabled", false);
pref("browser.safebrowsing.phishing.enabled", false);
pref("browser.safebrowsing.provider.mozilla.updateURL", "");
pref("browser.search.update", false);
pref("browser.topsites.contile.enabled", false);
pref("browser.urlbar.speculativeConnect.enabled", false);
pref("browser.urlbar.suggest.topsites", false);
pref("dom.push.connection.enabled", false);
pref("extensions.blocklist.enabled", false);
pref("extensions.getAddons.cache.enabled", false);
pref("geo.provider.network.url", "");
pref("media.gmp-manager.updateEnabled", false);
pref("media.gmp-manager.url", "");
pref("network.connectivity-service.enabled", false);
pref("network.http.speculative-parallel-limit", 0);
pref("network.prefetch-next", false);
pref("security.certerrors.mitm.priming.enabled", false);
pref("security.OCSP.enabled", 0);
pref("services.settings.server", "data:,#remote-settings-dummy/v1");

// A sandbox's network carries TCP alone, and an address is opened as it was typed.
pref("dom.security.https_first", false);
pref("dom.security.https_first_schemeless", false);
pref("network.dns.native_https_query", false);
pref("network.http.http3.enable", false);

// Nothing between the agent and the page.
pref("browser.aboutwelcome.enabled", false);
pref("browser.preonboarding.enabled", false);
pref("browser.sessionstore.resume_from_crash", false);
pref("browser.startup.blankWindow", false);
pref("browser.toolbars.bookmarks.visibility", "never");
pref("browser.urlbar.autoFill", false);
pref("datareporting.policy.dataSubmissionEnabled", false);

// A screen that comes to rest.
pref("general.smoothScroll", false);
pref("layout.spellcheckDefault", 0);
pref("ui.caretBlinkTime", 0);
pref("ui.prefersReducedMotion", 1);
pref("widget.gtk.overlay-scrollbars.enabled", false);

// Otherwise Firefox gathers a page's text and boxes only once it has been asked, and first answers with none.
pref("accessibility.enable_all_cache_domains", true);

// An emulated CPU takes seconds to start each process.
pref("dom.ipc.processPrelaunch.enabled", false);
