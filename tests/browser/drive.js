// Drives a browser. Each line of input is an action and its values, as a JSON array. Each line of
// output has its answer, and whatever the page logged, threw or fetched meanwhile.
// usage: node drive.js chromium|firefox PROGRAM
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");
const { launchBrowser } = require("./launch.js");

const [MARGIN, ROW] = [12, 20]; // of a graph

function actionsOn(page) {
  const drawn = () => page.waitForSelector("#status:not(:empty)");
  const settled = () => page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(globalThis.requestAnimationFrame);
  });
  const pointIn = async (selector, x, y) => {
    const box = await (await page.$(selector)).boundingBox();
    return [box.x + x * box.width, box.y + y * box.height];
  };
  const pointInGraph = async (share, depth) => {
    const box = await (await page.$("#graph")).boundingBox();
    return [box.x + MARGIN + share * (box.width - 2 * MARGIN), box.y + MARGIN + (depth + 0.5) * ROW];
  };
  const travel = (step) => page.evaluate((by) => new Promise((done) => {
    globalThis.addEventListener("popstate", () => done(), { once: true });
    globalThis.history.go(by);
  }), step);

  return {
    async open(path, fragment = "", width = 1280) {
      await page.goto("about:blank");
      if (width !== page.viewport().width) await page.setViewport({ width, height: 720 });
      await page.goto(pathToFileURL(path).href + fragment);
      await drawn();
      await settled();
    },
    async reload() {
      await page.reload();
      await drawn();
      await settled();
    },
    back: () => travel(-1),
    forward: () => travel(1),
    async resize(width, height, deviceScaleFactor = 1) {
      await page.setViewport({ width, height, deviceScaleFactor });
      await settled();
    },
    zoom: async (share, depth) => page.mouse.click(...(await pointInGraph(share, depth))),
    hover: async (share, depth) => page.mouse.move(...(await pointInGraph(share, depth))),
    async drag(selector, from, to) {
      await page.mouse.move(...(await pointIn(selector, ...from)));
      await page.mouse.down();
      await page.mouse.move(...(await pointIn(selector, ...to)), { steps: 2 });
      await page.mouse.up();
    },
    click: (selector) => page.click(selector),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    async fill(selector, text) {
      await page.$eval(selector, (field) => (field.focus(), field.select()));
      await (text ? page.keyboard.type(text) : page.keyboard.press("Backspace"));
    },
    async choose(selector, label) {
      await page.select(selector, await page.$eval(selector, (menu, text) => [...menu.options].find((option) => option.text === text).value, label));
    },
    async screenshot(path) {
      await settled();
      await page.screenshot({ path });
    },
    read: (selector) => page.$$eval(selector, (all) => all.filter((one) => one.checkVisibility()).map((one) => (one.matches("input") ? one.value : one.innerText))),
    evaluate: (code) => page.evaluate(code),
  };
}

async function main(name, program) {
  const browser = await launchBrowser(name, program);
  const page = await browser.newPage();
  const actions = actionsOn(page);
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("request", (request) => /^(file|data|about):/.test(request.url()) || problems.push(`fetched ${request.url()}`));
  for await (const line of createInterface({ input: process.stdin })) {
    const [action, ...values] = JSON.parse(line);
    const answer = await actions[action](...values).catch((error) => void problems.push(error.stack));
    console.log(JSON.stringify({ answer, problems: problems.splice(0) }));
  }
  await browser.close();
}

main(...process.argv.slice(2));
