//! The rmcp handler: one for each connection, or under 2026-07-28 over HTTP for each request.

use super::client::{Abilities, RequestClient, TASKS};
use super::conversation::{Conversation, Ending};
use super::{Server, errors, events::Events, lists, results, revision::Revision, tasks};
use crate::catalog::Snapshot;
use crate::dispatch::{Call, Origin, Target};
use crate::model::{Caller, Reply, VERSION};
use rmcp::ServerHandler;
use rmcp::model::*;
use rmcp::service::{DynService, OriginatingRequestId, RequestContext, RoleServer, SubscriptionContext};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

const SUBSCRIPTIONS: usize = 1024;
const URI_BYTES: usize = 4096;

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

tokio::task_local! {
    /// Whose headers rmcp is checking, which it does not tell `get_tool`.
    pub static SENDER: Caller;
}

/// What the stdio transport tells of a request.
#[derive(Clone)]
pub struct Heard {
    pub at: Instant,
    pub is_behind: watch::Receiver<bool>,
}

/// A call's arguments, where they travel beside its HTTP request.
#[derive(Clone, Default)]
pub struct Arguments(pub JsonObject);

pub struct Session {
    server: Arc<Server>,
    // The rest is for clients with a handshake. Newer ones say it in each request.
    log_level: Mutex<Option<LoggingLevel>>,
    subscribed: Arc<Mutex<BTreeSet<String>>>,
    notifier: Mutex<Option<AbortOnDropHandle<()>>>,
}

impl Session {
    pub fn new(server: Arc<Server>) -> Self {
        Self { server, log_level: Mutex::default(), subscribed: Arc::default(), notifier: Mutex::default() }
    }

    /// rmcp copies the future of each request several times, and this one's are small.
    pub fn boxed(server: Arc<Server>) -> Box<dyn DynService<RoleServer>> {
        Box::new(Self::new(server))
    }

    async fn view(&self, context: &Context) -> (Arc<Snapshot>, Caller, Revision) {
        (
            self.server.dispatcher.catalog.started().await,
            caller(context),
            Revision::of(context.protocol_version().as_ref()),
        )
    }

    /// Runs a call until it ends or is cancelled, and passes on its progress and log as they come.
    async fn converse(
        &self,
        mut call: Call,
        state: Option<String>,
        answers: Option<InputResponses>,
        mut context: Context,
    ) -> Result<(Ending, Revision)> {
        let (caller, abilities) = (caller(&context), Abilities::of(&context));
        self.server.seal.resume(&mut call, &caller, state, answers)?;
        let is_behind;
        (call.heard, is_behind) = context.extensions.remove().map(|Heard { at, is_behind }| (at, is_behind)).unzip();
        let own_meta = context
            .meta
            .iter()
            .filter(|(key, _)| *key != "progressToken" && !key.starts_with("io.modelcontextprotocol/"));
        let own_meta: JsonObject = own_meta.map(|(key, value)| (key.clone(), value.clone())).collect();
        call.meta = (!own_meta.is_empty()).then(|| serde_json::Value::from(own_meta).to_string());

        let log_level = context.meta.log_level().or(*self.log_level.lock().unwrap());
        let (client, notifications) = RequestClient::new(abilities, context.meta.get_progress_token(), log_level);
        let origin = Origin { caller, client: Arc::new(client), is_task: false, is_behind };
        let conversation = Conversation { server: &self.server, origin, abilities, peer: &context.peer };
        let work = Box::pin(async {
            // The queue closes when the conversation is dropped, so the result comes after all of it.
            let run = async move { conversation.run(call).await };
            let forward = async {
                let Some(mut notifications) = notifications else { return };
                while let Some(mut notification) = notifications.recv().await {
                    // Over HTTP, this picks the stream.
                    notification.extensions_mut().insert(OriginatingRequestId(context.id.clone()));
                    _ = context.peer.send_notification(notification).await;
                }
            };
            tokio::join!(run, forward).0
        });
        let ending = context.ct.run_until_cancelled(work).await;
        Ok((ending.unwrap_or_else(|| Err(errors::internal("The request was cancelled.")))?, abilities.revision))
    }
}

/// Over HTTP, authentication has named the caller. On stdio it is the owner.
fn caller(context: &Context) -> Caller {
    match context.extensions.get::<http::request::Parts>() {
        Some(request) => request.extensions.get::<Caller>().expect("every HTTP request is authenticated").clone(),
        None => Caller::default(),
    }
}

/// rmcp lets a client of any revision use the tasks extension, which only 2026-07-28 has.
fn task_owner(context: &Context) -> Result<Caller> {
    match Abilities::of(context).supports(TASKS) {
        true => Ok(caller(context)),
        false => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "Tasks need protocol revision 2026-07-28.", None)),
    }
}

fn mismatch<T>() -> Result<T> {
    Err(errors::internal("The plugin ended this request in a way that MCP does not allow for it."))
}

impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_logging()
            .enable_completions()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_tasks();
        let mut info = InitializeResult::new(capabilities.build());
        info.server_info = Implementation::new("wasmbay", VERSION);
        info
    }

    async fn initialize(&self, request: InitializeRequestParams, context: Context) -> Result<InitializeResult> {
        let mut info = self.negotiate_initialize(&request)?;
        // Tasks came with 2026-07-28, which has no handshake.
        info.capabilities.extensions = None;
        context.peer.set_peer_info(request.with_protocol_version(info.protocol_version.clone()));
        let mut events = Events::new(self.server.dispatcher.catalog.clone(), caller(&context));
        let subscribed = self.subscribed.clone();
        let notifier = tokio::spawn(async move {
            loop {
                for notification in events.next(|| subscribed.lock().unwrap().iter().cloned().collect()).await {
                    _ = context.peer.send_notification(notification).await;
                }
            }
        });
        *self.notifier.lock().unwrap() = Some(AbortOnDropHandle::new(notifier));
        Ok(info)
    }

    async fn list_tools(&self, page: Page, context: Context) -> Result<ListToolsResult> {
        let (snapshot, caller, revision) = self.view(&context).await;
        let tools = self.server.dispatcher.roster.tools(&snapshot, &caller);
        let (tools, next_cursor) =
            lists::page(&tools, page, |name, tool| lists::tool(name, tool, snapshot.config.schemas, revision))?;
        Ok(ListToolsResult { tools, next_cursor, ..Default::default() })
    }

    async fn list_prompts(&self, page: Page, context: Context) -> Result<ListPromptsResult> {
        let (snapshot, caller, revision) = self.view(&context).await;
        let prompts = self.server.dispatcher.roster.prompts(&snapshot, &caller);
        let (prompts, next_cursor) = lists::page(&prompts, page, |name, prompt| lists::prompt(name, prompt, revision))?;
        Ok(ListPromptsResult { prompts, next_cursor, ..Default::default() })
    }

    async fn list_resources(&self, page: Page, context: Context) -> Result<ListResourcesResult> {
        let (snapshot, caller, revision) = self.view(&context).await;
        let resources = self.server.dispatcher.roster.resources(&snapshot, &caller, false);
        let (resources, next_cursor) =
            lists::page(&resources, page, |uri, resource| lists::resource("uri", uri, resource, revision))?;
        Ok(ListResourcesResult { resources, next_cursor, ..Default::default() })
    }

    async fn list_resource_templates(&self, page: Page, context: Context) -> Result<ListResourceTemplatesResult> {
        let (snapshot, caller, revision) = self.view(&context).await;
        let templates = self.server.dispatcher.roster.resources(&snapshot, &caller, true);
        let (resource_templates, next_cursor) =
            lists::page(&templates, page, |uri, template| lists::resource("uriTemplate", uri, template, revision))?;
        Ok(ListResourceTemplatesResult { resource_templates, next_cursor, ..Default::default() })
    }

    /// rmcp checks `Mcp-Param-*` headers against the schema that this gives.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.server.tool_with_headers(name, &SENDER.try_with(Caller::clone).unwrap_or_default())
    }

    async fn call_tool(&self, request: CallToolRequestParams, mut context: Context) -> Result<CallToolResponse> {
        let set_aside = || context.extensions.get_mut::<http::request::Parts>()?.extensions.remove::<Arguments>();
        let Arguments(arguments) = request.arguments.map(Arguments).or_else(set_aside).unwrap_or_default();
        let call = Call::new(Target::Tool(request.name.into()), arguments);
        match self.converse(call, request.request_state, request.input_responses, context).await? {
            (Ending::Complete(Reply::Tool(result)), revision) => Ok(results::tool(result, revision).into()),
            (Ending::InputRequired(input), _) => Ok(input.into()),
            (Ending::Task(task), _) => Ok(CallToolResponse::Task(task)),
            _ => mismatch(),
        }
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse> {
        let call = Call::new(Target::Resource(request.uri), JsonObject::new());
        match self.converse(call, request.request_state, request.input_responses, context).await? {
            (Ending::Complete(Reply::Resource(contents)), revision) => Ok(results::resource(contents, revision).into()),
            (Ending::InputRequired(input), _) => Ok(input.into()),
            _ => mismatch(),
        }
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, context: Context) -> Result<GetPromptResponse> {
        let call = Call::new(Target::Prompt(request.name), request.arguments.unwrap_or_default());
        match self.converse(call, request.request_state, request.input_responses, context).await? {
            (Ending::Complete(Reply::Prompt(prompt)), revision) => Ok(results::prompt(prompt, revision).into()),
            (Ending::InputRequired(input), _) => Ok(input.into()),
            _ => mismatch(),
        }
    }

    async fn complete(&self, request: CompleteRequestParams, context: Context) -> Result<CompleteResult> {
        let of_prompt = request.r#ref.as_prompt_name().is_some();
        let name = request.r#ref.as_prompt_name().or(request.r#ref.as_resource_uri()).unwrap_or_default().into();
        let target =
            Target::Completion { of_prompt, name, argument: request.argument.name, typed: request.argument.value };
        let filled = request.context.and_then(|context| context.arguments).into_iter().flatten();
        match self
            .converse(
                Call::new(target, filled.map(|(name, value)| (name, value.into())).collect()),
                None,
                None,
                context,
            )
            .await?
        {
            (Ending::Complete(Reply::Completion(values)), _) => Ok(results::completion(values)),
            _ => mismatch(),
        }
    }

    async fn set_level(&self, request: SetLevelRequestParams, _: Context) -> Result<()> {
        *self.log_level.lock().unwrap() = Some(request.level);
        Ok(())
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Result<()> {
        let mut subscribed = self.subscribed.lock().unwrap();
        if subscribed.len() >= SUBSCRIPTIONS || request.uri.len() > URI_BYTES {
            return Err(ErrorData::invalid_params(
                format!("A client may follow {SUBSCRIPTIONS} URIs of up to {URI_BYTES} bytes."),
                None,
            ));
        }
        subscribed.insert(request.uri);
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<()> {
        self.subscribed.lock().unwrap().remove(&request.uri);
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        if let Some(uris) = &mut accepted.resource_subscriptions {
            uris.retain(|uri| uri.len() <= URI_BYTES);
            uris.truncate(SUBSCRIPTIONS);
        }
        Some(accepted)
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<()> {
        let mut events = Events::new(self.server.dispatcher.catalog.clone(), caller(subscription.request_context()));
        let forward = Box::pin(async {
            loop {
                for notification in
                    events.next(|| subscription.accepted().resource_subscriptions.clone().unwrap_or_default()).await
                {
                    // The sink drops the kinds that the client did not ask for.
                    _ = subscription.sink().send(notification).await;
                }
            }
        });
        subscription.request_context().ct.run_until_cancelled(forward).await;
        Ok(())
    }

    async fn get_task(&self, request: GetTaskParams, context: Context) -> Result<GetTaskResult> {
        Box::pin(tasks::get(&self.server, &task_owner(&context)?, request.task_id)).await
    }

    async fn update_task(&self, request: UpdateTaskParams, context: Context) -> Result<()> {
        Box::pin(tasks::answer(&self.server, task_owner(&context)?, request.task_id, request.input_responses)).await
    }

    async fn cancel_task(&self, request: CancelTaskParams, context: Context) -> Result<()> {
        Box::pin(tasks::cancel(&self.server, &task_owner(&context)?, request.task_id)).await
    }

    /// rmcp hands over here a known method whose params it could not read.
    async fn on_custom_request(&self, request: CustomRequest, context: Context) -> Result<CustomResult> {
        let is_stateless = Abilities::of(&context).revision >= Revision::V2026_07_28;
        let is_known = match request.method.as_str() {
            "tools/list"
            | "resources/list"
            | "resources/templates/list"
            | "resources/read"
            | "prompts/list"
            | "prompts/get"
            | "completion/complete" => true,
            "initialize" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" => !is_stateless,
            "subscriptions/listen" | "tasks/get" | "tasks/update" | "tasks/cancel" => is_stateless,
            _ => false,
        };
        let method = crate::model::text::clip(&request.method, 100);
        Err(match is_known {
            true => ErrorData::invalid_params(
                format!("The params of `{method}` lack a field, or have one of the wrong type."),
                None,
            ),
            false => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("Method not found: `{method}`."), None),
        })
    }
}
