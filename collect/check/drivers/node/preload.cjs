// Node loads this file into every process of a user's command.
if (process.env.BENCHPUB_LOADED) process.on("exit", require("./loaded.cjs").reportLoaded);
