import * as vscode from 'vscode';
import { loadConfig } from '../../shared/config/load';
import type { Config } from '../../shared/config/schema';

export function editorConfig(root: string): Config {
  const { provider, model, baseUrl } = vscode.workspace.getConfiguration('headway');
  const overrides = JSON.parse(JSON.stringify({ provider: provider || undefined, model: model || undefined, baseUrl: baseUrl || undefined }));
  return loadConfig({ root, env: process.env, trusted: vscode.workspace.isTrusted, overrides }).config;
}

export function allowAlways(root: string, rules: string[]): Promise<void> {
  return Promise.reject(new Error(`Cannot yet store ${rules.join(', ')} for ${root}.`));
}
