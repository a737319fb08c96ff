//! Makes a client. Our settings come first, then the `AWS_*` variables, and then the AWS profile.

use std::time::Duration;

use aws_config::BehaviorVersion;
use aws_config::environment::EnvironmentVariableRegionProvider;
use aws_config::meta::region::RegionProviderChain;
use aws_config::profile::ProfileFileRegionProvider;
use aws_sdk_s3::Client;
use aws_sdk_s3::config::interceptors::BeforeTransmitInterceptorContextMut;
use aws_sdk_s3::config::retry::RetryConfig;
use aws_sdk_s3::config::timeout::TimeoutConfig;
use aws_sdk_s3::config::{
    Builder, ConfigBag, Credentials, Intercept, Region, RequestChecksumCalculation, ResponseChecksumValidation,
    RuntimeComponents, StalledStreamProtectionConfig,
};
use aws_sdk_s3::error::BoxError;

use crate::BucketLocation;

/// A download lasts as long as its reader likes, so only silence times out.
pub(super) const SILENCE: Duration = Duration::from_secs(30);

pub(super) async fn client(bucket: &BucketLocation) -> Client {
    // The SDK's own chain would go on to ask the instance metadata service, which most hosts lack.
    let region = RegionProviderChain::first_try(bucket.region.clone().map(Region::new))
        .or_else(EnvironmentVariableRegionProvider::new())
        .or_else(ProfileFileRegionProvider::new())
        .or_else(Region::from_static("us-east-1"));
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(5))
        .read_timeout(SILENCE)
        .operation_timeout(2 * SILENCE);
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .region(region)
        .timeout_config(timeouts.build())
        .retry_config(RetryConfig::standard().with_max_attempts(4).with_initial_backoff(Duration::from_millis(100)))
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
        // Many stores refuse the newer checksums. Every write carries an MD5, and we verify what we read.
        .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
        .response_checksum_validation(ResponseChecksumValidation::WhenRequired);
    if let Some((id, secret)) = &bucket.keys {
        loader = loader.credentials_provider(Credentials::new(id, secret, None, None, "settings"));
    }

    let mut config = Builder::from(&loader.load().await).force_path_style(true).interceptor(Portable);
    // An endpoint in the environment belongs with the environment's credentials, and never gets our own keys.
    if bucket.endpoint.is_some() || bucket.keys.is_some() {
        config.set_endpoint_url(bucket.endpoint.as_ref().map(|url| url.as_str().trim_end_matches('/').to_owned()));
        config = config.use_fips(false).use_dual_stack(false);
    }
    Client::from_conf(config.build())
}

/// Adjusts a request so that stores other than AWS take it too.
#[derive(Debug)]
struct Portable;

impl Intercept for Portable {
    fn name(&self) -> &'static str {
        "Portable"
    }

    fn modify_before_signing(
        &self,
        context: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let request = context.request_mut();
        let uri = request.uri().to_owned();
        let Some((address, query)) = uri.split_once('?') else { return Ok(()) };
        // `x-id` only names the operation, and Google refuses it.
        let kept: Vec<&str> = query.split('&').filter(|pair| !pair.starts_with("x-id=")).collect();
        request.set_uri(if kept.is_empty() { address.to_owned() } else { format!("{address}?{}", kept.join("&")) })?;
        if kept.contains(&"versions") && address.contains(".googleapis.com/") {
            // Otherwise Google lists versions in a format of its own.
            request.headers_mut().insert("x-amz-interop-list-objects-format", "enabled");
        }
        Ok(())
    }
}
