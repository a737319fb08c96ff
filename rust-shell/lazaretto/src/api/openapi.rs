//! Publishes the document that the routes describe, and its reference page, whose files are inside the binary.

use axum::Router;
use utoipa::OpenApi;
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, Response};
use utoipa_axum::router::OpenApiRouter;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::schemas;

#[derive(OpenApi)]
#[openapi(
    info(title = "Lazaretto"),
    components(schemas(schemas::Problem)),
    security(("key" = []), ("key" = [], "actor" = [])),
)]
struct Document;

pub fn publish(routes: OpenApiRouter) -> Router {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi()).merge(routes).split_for_parts();
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("key", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let actor = ApiKeyValue::with_description("Lazaretto-Actor", "A JWT that names the person for whom the key acts");
    components.add_security_scheme("actor", SecurityScheme::ApiKey(ApiKey::Header(actor)));

    // Any operation can be refused, or find the database down.
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.head, &mut path.post, &mut path.patch, &mut path.delete].into_iter().flatten()
        {
            for (status, meaning) in [("4XX", "A refusal"), ("503", "A service is down. Try again.")] {
                let response =
                    operation.responses.responses.entry(status.into()).or_insert(Response::new(meaning).into());
                if let RefOr::T(response) = response {
                    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
                    response.content.insert("application/problem+json".into(), problem.into());
                }
            }
        }
    }
    // By default the page would send the document's address to an outside validator.
    router.merge(SwaggerUi::new("/docs").url("/openapi.json", document).config(Config::default().validator_url("none")))
}
