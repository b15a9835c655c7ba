// Starts an installed browser, headless and with no use for the network.
const { launch } = require("puppeteer-core");

const BROWSERS = {
  chromium: {
    browser: "chrome",
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", ...(process.getuid() ? [] : ["--no-sandbox"])],
  },
  firefox: {
    browser: "firefox",
    args: ["--offline"],
    extraPrefsFirefox: { "network.dns.disabled": true, "network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false },
  },
};

exports.launchBrowser = (name, executablePath) => launch({ ...BROWSERS[name], executablePath, timeout: 120_000, defaultViewport: { width: 1280, height: 720 } });
