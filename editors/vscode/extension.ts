// Starts `gatewalk lsp` for rules files.

import { workspace, type ExtensionContext } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("gatewalk").get<string>("path", "gatewalk");
  const client = new LanguageClient("gatewalk", { command, args: ["lsp"] }, { documentSelector: ["gatewalk"] });
  context.subscriptions.push(client);
  await client.start();
}
