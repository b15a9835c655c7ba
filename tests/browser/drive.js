// Opens a page in headless Chromium, performs the steps given as JSON, and prints what it saw.
// usage: node drive.js CHROMIUM PAGE STEPS
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function main(executablePath, path, steps) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 560 } });
  const address = pathToFileURL(path).href;
  const seen = { problems: [], requests: [], answers: [] };
  page.on("console", (message) => seen.problems.push(message.text()));
  page.on("pageerror", (error) => seen.problems.push(String(error)));
  page.on("request", (request) => request.url() !== address && seen.requests.push(request.url()));
  await page.goto(address);
  await page.waitForSelector("#status:not(:empty)");

  const at = (share, depth) => ({ position: { x: 8 + share * 1240, y: 18 + 20 * depth } });
  const actions = {
    zoom: (share, depth) => page.click("#graph", at(share, depth)),
    hover: (share, depth) => page.hover("#graph", at(share, depth)),
    click: (selector) => page.click(selector),
    press: (key) => page.keyboard.press(key),
    search: (text) => page.fill("#search", text),
    choose: (selector, label) => page.selectOption(selector, { label }),
    screenshot: (file) => page.screenshot({ path: file }),
    read: async (selector) => seen.answers.push(await page.locator(selector).allInnerTexts()),
    evaluate: async (code) => seen.answers.push(await page.evaluate(code)),
  };
  for (const [name, ...values] of JSON.parse(steps)) await actions[name](...values);
  await browser.close();
  console.log(JSON.stringify(seen));
}

main(...process.argv.slice(2));
