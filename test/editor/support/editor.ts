// A real editor with the current build installed from a .vsix, driven as a user would.
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { folderWith } from '../../support/folder';
import { installedExtension } from './packed';
import { PROJECT } from './programs';
import { startWorkbench, type WorkbenchOptions } from './workbench';

const THEMES = {
  light: 'Light Modern',
  dark: 'Dark Modern',
  'high-contrast': 'Default High Contrast',
};

export interface EditorOptions extends Omit<WorkbenchOptions, 'unpacked'> {
  files?: Record<string, string>;
  /** `light`, `dark`, `high-contrast`, or the id of a theme. */
  theme?: string;
}

export type Editor = Awaited<ReturnType<typeof startEditor>>;

async function openWindow(page: Page, url: string) {
  /** The problem counts are there once the workbench takes keys. */
  const ready = () => page.locator('.statusbar-item[id="status.problems"]').waitFor({ timeout: 120_000 });
  const webview = (selector: string) =>
    page.frameLocator(`iframe.webview${selector}`).frameLocator('#active-frame');
  const quickInput = page.locator('.quick-input-widget');

  /** Clicks the row of the open quick pick that holds `label`. */
  const pick = (label: string | RegExp) =>
    quickInput.locator('.monaco-list-row', { hasText: label }).first().click();

  /** Runs a command by its title in the palette, such as `Headway: Open Chat`. */
  async function command(title: string) {
    // The palette lists what was known when it opened, and extensions are read after the workbench is drawn.
    for (let tries = 1; ; tries++) {
      try {
        await page.locator('.command-center-center').click({ timeout: 10_000 });
        await quickInput.locator('input[type="text"]').fill(`>${title}`, { timeout: 3000 });
        const ending = new RegExp(`${title.replace(/[^\w ]/g, '\\$&')}$`, 'i');
        return await quickInput.locator('.label-name', { hasText: ending }).first().click({ timeout: 3000 });
      } catch (error) {
        await page.keyboard.press('Escape');
        if (tries === 6) throw error;
      }
    }
  }

  await page.goto(url, { timeout: 120_000 });
  await ready();
  const chat = () => webview('[src*="purpose=webviewView"]');
  const status = (text: string) => page.locator('.statusbar-item', { hasText: `Headway: ${text}` });
  const said = (text: string) => chat().getByRole('main').getByText(text).first().waitFor();
  const line = (text: string) => page.locator('.editor-instance .view-line', { hasText: text }).last();
  return {
    page,
    chat,
    panel: () => webview(':not([src*="purpose=webviewView"])'),
    command,
    pick,
    status,
    said,
    line,
    async send(text: string) {
      const button = chat().getByRole('button', { name: 'Send', exact: true });
      // Text typed in the instant in which a new session starts can be lost.
      for (let attempt = 0; attempt < 3; attempt++) {
        await chat().getByLabel('Message', { exact: true }).fill(text);
        await page.waitForTimeout(250);
        if (await button.isEnabled()) break;
      }
      await button.click();
    },
    async finished(answer: string) {
      await said(answer);
      await status('idle').waitFor();
    },
    async typeAfter(text: string, typed: string) {
      await line(text).click();
      await page.keyboard.press('End');
      await page.keyboard.insertText(typed);
      await line(typed).waitFor();
    },
    /** Into `.cache/screenshots`. */
    screenshot: (name: string) =>
      page.screenshot({ path: join(PROJECT, '.cache/screenshots', `${name.replace(/\W+/g, '-')}.png`) }),
    /** The browser's button, which gives the workbench no time to store anything. */
    async reload() {
      await page.reload({ timeout: 120_000 });
      await ready();
    },
  };
}

export async function startEditor({ files, settings, theme = 'dark', ...rest }: EditorOptions = {}) {
  const { page, origin, user, home, close } = await startWorkbench({
    ...rest,
    unpacked: [await installedExtension()],
    settings: { 'workbench.colorTheme': THEMES[theme] ?? theme, ...settings },
  });
  const root = folderWith(files);

  const url = `${origin}/?folder=${encodeURIComponent(root)}`;
  const first = await openWindow(page, url).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    ...first,
    root,
    /** HEADWAY_HOME. */
    home,
    /** HOME, which holds the editor's own data in `data/`. */
    user,
    /** On the same folder, with an extension host of its own. */
    secondWindow: async () => openWindow(await page.context().newPage(), url),
    close,
  };
}
