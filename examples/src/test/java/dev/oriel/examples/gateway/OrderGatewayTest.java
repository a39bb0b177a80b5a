package dev.oriel.examples.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.examples.Examples;
import org.junit.jupiter.api.Test;

class OrderGatewayTest {
    @Test
    void theBidsOfATraderThatDiesAreCancelled() throws Exception {
        assertThat(Examples.output("gateway", 2, "--bids=101"))
                .contains("Trader 1 has died; bids cancelled: 51", "50 filled, 51 cancelled");
    }

    @Test
    void eachOfSeveralTradersHearsOnlyOfItsOwnOrders() throws Exception {
        assertThat(Examples.output("gateway", 4, "--bids=500"))
                .contains("Trader 1 has left", "Trader 2 has left", "Trader 3 has died", "Every bid is accounted for");
    }
}
